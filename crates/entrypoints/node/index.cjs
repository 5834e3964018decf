"use strict";

const { addonFile, locate } = require("./platform.cjs");

const addon = require(locate(addonFile));

// Named one by one, so that `import { Hoarder }` finds them.
exports.Hoarder = addon.Hoarder;
exports.LiveSession = addon.LiveSession;
exports.entryCommand = addon.entryCommand;
exports.replacedTools = addon.replacedTools;
exports.toolNames = addon.toolNames;
exports.tools = addon.tools;
exports.version = addon.version;
