export type Encoding = "utf-8" | "utf-16le" | "utf-16be";

/** By byte-order mark, or by the zero byte that UTF-16 puts beside an ASCII first character. */
export function encodingOf(bytes: Uint8Array): Encoding {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return "utf-8";
}

/** The text of a file as an editor shows it, without a byte-order mark. Undefined when it is not Unicode. */
export function decodeText(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** As `decodeText`, with U+FFFD for each bad byte: for logs, where one bad byte must not lose the rest. */
export function decodeLossy(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

export function withUnixNewlines(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

/** As `decodeLossy`, a line at a time. Decoded whole, one wide character would double the size of all the text. */
export function* decodeLines(bytes: Uint8Array): Generator<string> {
  const utf8 =
    encodingOf(bytes) === "utf-8"
      ? Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length)
      : Buffer.from(decodeLossy(bytes));
  for (let start = 0; start < utf8.length;) {
    const newline = utf8.indexOf(0x0a, start);
    const end = newline < 0 ? utf8.length : newline;
    yield utf8.toString("utf8", start, end);
    start = end + 1;
  }
}
