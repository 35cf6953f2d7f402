/** What `--model local` serves. */
export const LOCAL_MODEL: { id: string; revision: string; slots: number } = {
  id: 'HuggingFaceTB/SmolVLM2-500M-Video-Instruct',
  // The makers' commit, then the conversion. Stored replies and converted files are kept under this name, so a change
  // to the conversion or to the prompt format needs a new number.
  revision: '4cde9d2-q8-1',
  slots: 2,
};
