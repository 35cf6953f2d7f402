const PASSED_ON = /^(PATH|HOME|TMPDIR|TZ|LANG|(DY)?LD_LIBRARY_PATH|CUDA_VISIBLE_DEVICES)$/;

/** What another maker's program needs to run, and none of the user's keys or of the settings meant for vidqa. */
export function minimalEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));
}
