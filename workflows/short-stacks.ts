// The SDK takes a stack trace for every promise in a workflow. At the usual ten frames that is a large part of its
// time on a method of one call. Bundles with users' own methods keep the usual length.
Error.stackTraceLimit = 2;
