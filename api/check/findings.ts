import { InputError } from '../../lib/core/input-error';

/** What a check has found so far. A fault would stop the run or fail questions; a warning would not. */
export class Findings {
  readonly faults = new Set<string>();
  readonly warnings = new Set<string>();

  /** The result of `work`, or nothing where its input has faults, which are noted. */
  async attempt<T>(work: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.note({ faults: error.faults });
      return undefined;
    }
  }

  note({ faults = [], warnings = [] }: { faults?: readonly string[]; warnings?: readonly string[] } = {}): void {
    for (const fault of faults) this.faults.add(fault);
    for (const warning of warnings) this.warnings.add(warning);
  }
}
