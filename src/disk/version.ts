/** The same as in package.json; a test holds the two together. */
export const VERSION = "0.1.0";
