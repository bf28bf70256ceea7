/** Numbers: bounding them, and putting them into words. */

export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

export const figure = (number) => number.toLocaleString("en");

export const counted = (number, one, many = `${one}s`) => `${figure(number)} ${number === 1 ? one : many}`;

/** A rate, to three figures or as a whole number. */
export const rate = (number) =>
  number.toLocaleString("en", number < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });

/** Only all is 100%, and only nothing is 0%. */
export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share > 0 && share < 0.0095) return `${(100 * share).toFixed(1)}%`;
  return `${Math.min(Math.round(100 * share), share < 1 ? 99 : 100)}%`;
}

/** No more exact than an estimate deserves. */
export function timeLeft(seconds) {
  if (seconds <= 55) return `about ${5 * Math.max(1, Math.ceil(seconds / 5))} seconds left`;
  const minutes = Math.round(seconds / 60);
  return `about ${minutes < 120 ? counted(minutes, "minute") : counted(Math.round(minutes / 60), "hour")} left`;
}

export const tokens = (number, language) => counted(number, language === "zh" ? "character" : "syllable");
