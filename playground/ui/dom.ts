/** Makes an element. Strings among its children stay text, whatever they hold. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const byId = (id: string): HTMLElement => document.getElementById(id)!;

export const withCommas = (value: number): string => Math.round(value).toLocaleString("en-US");
