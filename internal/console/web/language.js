// The reader's language, and the two ways in which words reach it.

/** @type {'zh' | 'en'} The first of the browser's languages that the console has. */
export const language = navigator.languages.map((tag) => tag.slice(0, 2).toLowerCase()).find((code) => code === 'zh' || code === 'en') ?? 'en';

/**
 * Picks the reader's side of each [English, Chinese] pair.
 * @template {Record<string, [unknown, unknown]>} Pairs
 * @param {Pairs} pairs
 * @returns {{[Key in keyof Pairs]: Pairs[Key][0]}}
 */
export function texts(pairs) {
  return Object.fromEntries(Object.entries(pairs).map(([key, pair]) => [key, pair[language === 'zh' ? 1 : 0]]));
}

/**
 * Makes a function that words the server's English for the reader, or leaves it if no pair fits.
 * In the English, {} stands for any text, and the Chinese has $1 and $2 for them. The first that fits is used.
 * @param {[string, string][]} pairs @returns {(english: string) => string}
 */
export function translator(pairs) {
  const patterns = pairs.map(([english, chinese]) => [new RegExp(`^${english.replace(/[.()?*+[\]\\|$^]/g, '\\$&').replaceAll('{}', '(.*)')}$`, 's'), chinese]);
  return (english) => {
    const found = language === 'zh' && patterns.find(([pattern]) => pattern.test(english));
    return found ? english.replace(...found) : english;
  };
}
