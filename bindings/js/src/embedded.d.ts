/** The WebAssembly core, a character for each byte. `embed.js` writes it. */
export declare const TEXT: string;
export declare const BYTE_OF_UNIT: Uint8Array;
