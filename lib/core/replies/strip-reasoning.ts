const TAG = /<(\/?)(?:think|thinking|reasoning)>/gi;

/** The trimmed reply without its `<think>` blocks. A block that never closes takes the rest of the reply with it. */
export function stripReasoning(text: string): string {
  if (!text.includes('<')) return text.trim();
  let kept = '';
  let from = 0;
  let inside = false;
  for (const tag of text.matchAll(TAG)) {
    const closes = tag[1] === '/';
    if (!inside && !closes) kept += text.slice(from, tag.index);
    // Some chat templates open the block in the prompt, so the reply holds its end alone.
    if (!inside && closes) kept = '';
    inside = !closes;
    from = tag.index + tag[0].length;
  }
  return (inside ? kept : kept + text.slice(from)).trim();
}
