"use strict";

/** The name of this machine's build of the addon, such as `linux-x64`. */
exports.platform = `${process.platform}-${process.arch}`;

/** The addon's file, in this folder or in the package `pi-hoarder-<platform>`. */
exports.addonFile = `hoarder.${exports.platform}.node`;
