const HAS_MARKUP = /[*`$\\<\r：]|__/;

/** What a reply says, without its reasoning, Markdown and LaTeX. A boxed or tagged answer becomes a labelled one. */
export function plainText(reply: string): string {
  const text = stripReasoning(reply);
  if (!HAS_MARKUP.test(text)) return text;
  return text
    .replace(/```(?:json|text|plaintext|yaml|markdown|python)?|[*`\r]|__|\$(?!\d)|\\[()[\]]/g, '')
    .replaceAll('：', ':')
    .replace(/\\(?:text|textbf|mathrm|mathbf)\{([^{}]*)\}/g, '$1')
    .replace(/\\boxed\{([^{}]*)\}|<answer>([^<]*)<\/answer>/gi, '\nfinal answer: $1$2\n')
    .trim();
}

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
