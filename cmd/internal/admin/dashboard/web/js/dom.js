// Builds elements. A string is always a text node, never markup.

/** @typedef {Node | string | false | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[]} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [props] its classes, or its properties
 * @param {...Child} children
 */
export function h(tag, props = '', ...children) {
  const element = document.createElement(tag);
  fill(element, ...children);
  if (props) Object.assign(element, typeof props === 'string' ? { className: props } : props);
  return element;
}

/** @param {Element} parent @param {...Child} children */
export function fill(parent, ...children) {
  parent.replaceChildren();
  for (const child of children.flat()) if (child) parent.append(child);
}

const icons = {
  detection: 'M12 3l7 3v5c0 4.6-2.8 8.2-7 10-4.2-1.8-7-5.4-7-10V6zM9 12l2 2 4-4',
  custom: 'M4 4h7l9 9-7 7-9-9zM8.5 8.5h.01',
  fields: 'M4 5h16v14H4zM4 10h16M10 5v14',
  sources: 'M5 6c0-4 14-4 14 0s-14 4-14 0v12c0 4 14 4 14 0V6M5 12c0 4 14 4 14 0',
  team: 'M9 4h6v5H9zM3 15h6v5H3zM15 15h6v5h-6zM12 9v3M6 15v-3h12v3',
  playground: 'M2 12s4-7 10-7 10 7 10 7-4 7-10 7S2 12 2 12zM9 12a3 3 0 106 0 3 3 0 10-6 0',
  values: 'M6 11h12v9H6zM9 11V7a3 3 0 016 0v4M12 15v2',
  activity: 'M5 20v-8M12 20V4M19 20V9',
};

/** @typedef {keyof typeof icons} PageName */

/** @param {PageName} name */
export function icon(name) {
  const svg = document.createElementNS('http://www.w3.org/2000/svg', 'svg');
  const path = svg.appendChild(document.createElementNS('http://www.w3.org/2000/svg', 'path'));
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.classList.add('icon');
  svg.ariaHidden = 'true';
  path.setAttribute('d', icons[name]);
  return svg;
}
