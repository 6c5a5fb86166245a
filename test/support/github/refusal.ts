/** GitHub says no. A route answers with this status; a test that acts directly sees it thrown. */
export class Refusal extends Error {
  readonly status: number;
  readonly headers: Record<string, string>;

  constructor(status: number, message: string, headers: Record<string, string> = {}) {
    super(message);
    this.status = status;
    this.headers = headers;
  }
}

export function found<T>(value: T | undefined | null | false): T {
  if (!value) throw new Refusal(404, "Not Found");
  return value;
}
