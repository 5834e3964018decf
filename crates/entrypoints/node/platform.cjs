"use strict";

const { existsSync } = require("node:fs");
const { join } = require("node:path");

/** The name of this machine's build, such as `linux-x64`. */
exports.platform = `${process.platform}-${process.arch}`;

exports.addonFile = `hoarder.${exports.platform}.node`;

/** `bin` in package.json names one file for all systems, and only Windows minds how it ends. */
exports.commandFile = "hoarder.exe";

/**
 * Finds one of those two where it was built or packed, or else in this platform's own package.
 * @param {string} file
 * @returns {string}
 */
exports.locate = (file) => {
  const own = join(__dirname, file);
  try {
    return existsSync(own) ? own : require.resolve(`pi-hoarder-${exports.platform}/${file}`);
  } catch (cause) {
    throw new Error(`there is no ${own}`, { cause });
  }
};
