// The entry for pages and workers without a bundler. It fetches the engine from beside this file.

import start from "./houserules_js.js";

await start();

export * from "./index.js";
