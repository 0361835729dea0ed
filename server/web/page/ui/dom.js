// Views describe the page with `h`, and `redraw` brings the document in line. Elements are kept and
// patched, so focus, scrolling and a click in progress survive a colleague's edit. A string only
// ever becomes a text node or an attribute's value.

/**
 * Attributes, and also: `on...` handlers; `value` and `checked`; `style`, a map of properties;
 * `key`, the identity of an item in a list; `after`, called with the element once it is up to date;
 * and `draft`, which leaves a field and its handlers alone while it holds uncommitted typing.
 * @typedef {Record<string, any>} Props
 */
/** @typedef {{tag: string, props: Props, children: Part[]}} View */
/** @typedef {View | Element | string} Part */
/** @typedef {Part | number | null | undefined | false | Children} Child */
/** @typedef {Child[]} Children */

const SVG = 'http://www.w3.org/2000/svg';
const NOT_ATTRIBUTES = new Set(['key', 'after', 'draft']);

/** @type {WeakMap<Node, View>} */
const views = new WeakMap();
/** @type {WeakSet<EventTarget>} */
const drafts = new WeakSet();
/** @type {(() => void)[]} */
const afterwards = [];
let render = () => {};
let scheduled = false;

/**
 * What is absent keeps its place as empty text, so that its siblings keep their elements.
 * @param {Child} child
 * @returns {Part[]}
 */
function partsIn(child) {
  if (Array.isArray(child)) return child.flatMap(partsIn);
  return [typeof child === 'number' ? String(child) : child || ''];
}

/**
 * @param {string} selector A tag and its classes, such as "button.primary".
 * @param {Props | null} [props]
 * @param {Children} children
 * @returns {View}
 */
export function h(selector, props, ...children) {
  const [tag, ...classes] = selector.split('.');
  const className = [...classes, props?.class].filter(Boolean).join(' ');
  return { tag, props: { ...props, class: className || undefined }, children: partsIn(children) };
}

/** @type {(element: any, name: string, value: any, old: any) => void} */
function setProp(element, name, value, old) {
  if (name.startsWith('on') || name === 'value' || name === 'checked') {
    if (element[name] !== value) element[name] = value ?? null;
  } else if (name === 'style') {
    for (const key of Object.keys({ ...old, ...value }))
      element.style.setProperty(key, value?.[key] ?? '');
  } else if (value !== old && !NOT_ATTRIBUTES.has(name)) {
    const absent = value === undefined || (value === false && !name.startsWith('aria-'));
    if (absent) element.removeAttribute(name);
    else element.setAttribute(name, String(value));
  }
}

/** @type {(element: Element, view: View) => void} */
function patch(element, view) {
  const old = views.get(element)?.props ?? {};
  if (old.draft && drafts.has(element)) return;
  views.set(element, view);
  patchChildren(element, view.children);
  for (const name of Object.keys({ ...old, ...view.props }))
    setProp(element, name, view.props[name], old[name]);
  if (view.props.after) afterwards.push(() => view.props.after(element));
}

/** @type {(part: Part | undefined) => unknown} */
const keyOf = (part) => (typeof part === 'object' && 'props' in part ? part.props.key : undefined);

/** @type {(part: Part, candidate: ChildNode | null | undefined) => ChildNode} */
function nodeFor(part, candidate) {
  if (part instanceof Element) return part;
  if (typeof part === 'string') {
    const text = candidate instanceof Text ? candidate : new Text();
    if (text.data !== part) text.data = part;
    return text;
  }
  const old = (candidate && views.get(candidate)) ?? undefined;
  let element =
    old?.tag === part.tag && keyOf(old) === keyOf(part) ? /** @type {Element} */ (candidate) : null;
  element ??= /^(svg|path)$/.test(part.tag)
    ? document.createElementNS(SVG, part.tag)
    : document.createElement(part.tag);
  patch(element, part);
  return element;
}

/** @type {(parent: Element, parts: Part[]) => void} */
function patchChildren(parent, parts) {
  const old = [...parent.childNodes];
  const keyed = new Map(old.map((node) => [keyOf(views.get(node)), node]));
  const nodes = parts.map((part, i) => {
    const key = keyOf(part);
    const candidate = key === undefined ? old[i] : keyed.get(key);
    keyed.delete(key);
    return nodeFor(part, candidate);
  });
  const kept = new Set(nodes);
  for (const node of old) if (!kept.has(node)) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    // Moving an element would take the focus from it, so the others move round it.
    if (node !== next && node.contains(document.activeElement)) next = node;
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** Redraws before the next event, however often it is called. */
export function redraw() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    render();
  });
}

/**
 * @param {HTMLElement} root
 * @param {() => Child} view
 */
export function mount(root, view) {
  render = () => {
    patchChildren(root, partsIn(view()));
    for (const action of afterwards.splice(0)) action();
  };
  root.addEventListener('input', ({ target }) => target && drafts.add(target), true);
  for (const type of ['change', 'focusout']) {
    root.addEventListener(type, ({ target }) => target && drafts.delete(target) && redraw());
  }
  // The browser has one history of typing for the whole page, which would reach into these fields.
  root.addEventListener('beforeinput', (event) => {
    if (
      event.inputType.startsWith('history') &&
      event.target instanceof Element &&
      draftState(event.target)
    )
      event.preventDefault();
  });
  render();
}

/** @type {(field: Element) => 'typing' | 'clean' | undefined} Undefined unless it is a `draft` field. */
export function draftState(field) {
  if (!views.get(field)?.props.draft) return undefined;
  return drafts.has(field) ? 'typing' : 'clean';
}

/**
 * Gives up what was typed into a `draft` field.
 * @param {EventTarget} field
 */
export function abandonDraft(field) {
  drafts.delete(field);
  redraw();
}
