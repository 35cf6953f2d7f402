const PASSED_ON = /^(PATH|HOME|TMPDIR|TZ|LANG|(DY)?LD_LIBRARY_PATH|CUDA_VISIBLE_DEVICES)$/;

/** The variables that a third-party program needs to run, without the user's API keys or vidqa's settings. */
export function minimalEnvironment(): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));
}
