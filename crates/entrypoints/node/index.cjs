"use strict";
// Loads the addon that was built or packed here, or else the one in this platform's own package.

const { existsSync } = require("node:fs");
const { join } = require("node:path");
const { addonFile, platform } = require("./platform.cjs");

/** @returns {string} */
function locate() {
  const own = join(__dirname, addonFile);
  try {
    return existsSync(own) ? own : require.resolve(`pi-hoarder-${platform}/${addonFile}`);
  } catch (cause) {
    throw new Error(`there is no ${own}`, { cause });
  }
}

const addon = require(locate());

// Named one by one, so that `import { Hoarder }` finds them.
exports.Hoarder = addon.Hoarder;
exports.LiveSession = addon.LiveSession;
exports.replacedTools = addon.replacedTools;
exports.toolNames = addon.toolNames;
exports.tools = addon.tools;
exports.version = addon.version;
