/** Plain text throughout: each format escapes it in its own way. */
export interface Table {
  title: string;
  headings: string[];
  /** How many of the first columns hold words. The others hold figures. */
  wordColumns: number;
  sections: { title?: string; own?: boolean; rows: string[][] }[];
  notes: string[];
}
