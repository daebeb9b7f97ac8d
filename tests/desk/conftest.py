import pytest

from pipeline.project.demo import make_demo


@pytest.fixture
def example(tmp_path):
    return make_demo(tmp_path / "example", encoder="none")


@pytest.fixture
def work():
    """Answers up to `count` cards as the screen does, and returns them."""

    def answer(project, labeler, count, categories=None):
        cards, held, answer = [], [], categories or [project.categories.all()[0].name]
        while len(cards) < count and (hand := project.desk.deal(labeler, labeler, held).cards):
            project.desk.save(hand[0].query, answer, labeler)
            cards.append(hand[0])
            held = [card.query for card in hand[1:]]
        return cards

    return answer
