// The language's keywords. A test holds them to those of `src/syntax/words.rs`.

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

export const LITERALS = words("false none true");

export const RESERVED = words("and as else for if in is let match not or then where");

/** Keywords only where a statement starts. */
export const OPENERS =
  words(`action after cancel each emit ensure enum extends finish fn input invariant maximize minimize
  override param record reject remove repeat require result rule sample skip state stop table test
  timeline type use view while without`);

export const CLAUSES = words(
  "ask at before by choose clamp default desc each error every expected from mean named on order pick playing when with within",
);
