import { stripReasoning } from './strip-reasoning';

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
