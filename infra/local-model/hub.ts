/** Hugging Face, or the mirror that its own clients would use. */
export function hubUrl(): string {
  return (process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
}

export function hubFileUrl(repository: string, commit: string, path: string): string {
  return `${hubUrl()}/${repository}/resolve/${commit}/${path.split('/').map(encodeURIComponent).join('/')}`;
}
