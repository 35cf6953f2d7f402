import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** The system hands a dead process's id to another, so a process is known by its id and its moment of birth. */
export interface ProcessIdentity {
  pid: number;
  birth: string;
}

export function isAlive({ pid, birth }: ProcessIdentity): boolean {
  return identify(pid)?.birth === birth;
}

/** Undefined when the process has ended, even if no parent has collected it, as is usual in containers. */
export function identify(pid: number): ProcessIdentity | undefined {
  try {
    const [state, birth] = process.platform === 'linux' ? askProc(pid) : askPs(pid);
    return /^[ZX]/.test(state) ? undefined : { pid, birth };
  } catch {
    return undefined;
  }
}

function askProc(pid: number): [state: string, birth: string] {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // The program's name, in brackets, may hold spaces. The start time is the twentieth field after it.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return [fields[0] ?? '', `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${fields[19]}`];
}

function askPs(pid: number): [state: string, birth: string] {
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const line = execFileSync('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  const [state = '', ...birth] = line.trim().split(/\s+/);
  return [state, birth.join(' ')];
}
