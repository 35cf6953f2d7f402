/** What the page shows is all in its fragment: `#view=questions&search=dog&question=12`. */
export function currentAddress(): URLSearchParams {
  return new URLSearchParams(location.hash.slice(1));
}

/** The current fragment with some changes. An empty value removes its name. */
export function addressWith(changes: Record<string, string | number>): string {
  const address = currentAddress();
  for (const [name, value] of Object.entries(changes)) {
    if (value === '') address.delete(name);
    else address.set(name, String(value));
  }
  return `#${address}`;
}
