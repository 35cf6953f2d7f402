/** The Temporal UI reads summaries and details as Markdown. In a code span, nothing is markup and nothing is a link. */
export function asText(text: string, maxLength = 90): string {
  const characters = [...text.replace(/\s+/g, ' ').replaceAll('`', "'").trim()];
  const shown = characters.length > maxLength ? `${characters.slice(0, maxLength).join('')}…` : characters.join('');
  return /^[\w ]*$/.test(shown) ? shown : `\`${shown}\``;
}
