/** Lets a limited number of jobs run at once, first come first served. */
export class Slots {
  private busy = 0;
  private admitting = false;
  private readonly waiting: ((release: () => void) => void)[] = [];

  constructor(private readonly limit: () => number) {}

  run(job: (release: () => void) => void): void {
    this.waiting.push(job);
    this.admit();
  }

  admit(): void {
    // Jobs that release at once must not nest.
    if (this.admitting) return;
    this.admitting = true;
    while (this.busy < this.limit() && this.waiting.length > 0) {
      this.busy++;
      this.waiting.shift()!(() => {
        this.busy--;
        this.admit();
      });
    }
    this.admitting = false;
  }
}
