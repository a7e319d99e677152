// Node's own stripper also eats what follows a stray escape. Other codes stay, and are printed as text.
// eslint-disable-next-line no-control-regex
const COLOUR = /\u001b(?:\[[\d;:]{0,64}[mK]|\(B)/g;

export function stripColour(text: string): string {
  return text.replace(COLOUR, '');
}
