// People's text enters the page only as text nodes, which is what `append` makes of strings.

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// Leaves unchanged text alone, since rewriting it would clear a selection and make screen readers repeat it.
export function write(target, text) {
  if (target.textContent !== text) target.textContent = text;
  return target;
}

export const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
