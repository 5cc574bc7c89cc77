/** Something the user can mend. Commands print its message with no stack trace, and exit 1. */
export class ExpectedError extends Error {}

/** Wrong usage or configuration: exit 2. */
export class UsageError extends ExpectedError {}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function getErrorCode(error: unknown): string | undefined {
  return (error as { code?: string } | undefined)?.code;
}

/** Undefined where `parse` throws. */
export function tryParse<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}
