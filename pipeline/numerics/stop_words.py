"""English words that carry no topic, and the particles of Chinese, Japanese and Thai.

The list is short on purpose: general lists hold words such as "bill", "fire" and "us" that are topics in queries.
The fragments after the English words are what contractions and web addresses fall into.
"""

_WORDS = """
a about after again all also am an and any are as at be because been before being between both but by can could did do
does doing during each for from had has have having he her here hers him his how i if in into is it its just me more
most my no nor not of on once only or other our ours please she should so some such than that the their theirs them
then there these they this those through to too until very vs was we were what when where which while who whom whose
why will with would you your yours
aren couldn d didn doesn don hadn hasn haven isn ll m re s shouldn t ve wasn weren wouldn
com http https www
的 了 吗 呢 吧 在 是 和 我 我的 你 请 把 个 一个 这个 会 有 什么 怎么
の は を に が で と も へ か て た です ます する
ที่ ของ และ ใน ครับ ค่ะ คะ ไหม
"""
STOP_WORDS = frozenset(_WORDS.split())
