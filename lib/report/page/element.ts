export type Child = Node | string | false | null | undefined | readonly Child[];

/** Builds an element of a `tag.class.class`. A string child is always text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  selector: Tag | `${Tag}.${string}`,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const [tag, ...classes] = selector.split('.');
  const built = Object.assign(document.createElement(tag as Tag), properties);
  built.classList.add(...classes);
  built.append(...nodesOf(children));
  return built;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...nodesOf(children));
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return element('section.card', {}, element('h2', {}, title), children);
}

export function note(text: string): HTMLElement {
  return element('p.note', {}, text);
}

/** A name such as `run/method,window=5` may wrap after its separators. */
export function wrappable(name = ''): Child {
  return name.split(/(?<=[,/])(?=\S)/).map((part, index) => [index > 0 && element('wbr'), part]);
}

function nodesOf(child: Child): (Node | string)[] {
  if (Array.isArray(child)) return child.flatMap(nodesOf);
  return child ? [child as Node | string] : [];
}
