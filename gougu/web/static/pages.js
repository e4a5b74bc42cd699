// What scripts add to every page. All of the pages work without them.
import "./basket.js";
import "./formulas.js";
import "./search.js";
