// A browser may refuse storage, or run out of it. The page then works on, and forgets.

export function recall(area, key) {
  try {
    return JSON.parse(window[area].getItem(`dragnet.${key}`));
  } catch {
    return null;
  }
}

export function remember(area, key, value) {
  try {
    window[area].removeItem(`dragnet.${key}`);
    window[area].setItem(`dragnet.${key}`, JSON.stringify(value));
  } catch {}
}
