// The page's own words. The server writes them into the page, from its language's page.toml.

import { titled } from "./dom.js";

const WORDS = JSON.parse(document.querySelector("meta[name=words]").content);

export const word = (name, values = {}) => WORDS[name]?.replace(/\{(\w+)\}/g, (all, key) => values[key] ?? all);

// The name of a flow, or an outcome's kind or status. One that the language does not list is shown as it is.
export const named = (group, name) => word(`${group}.${name}`) ?? titled(name);

// The one that the page was asked for. With none, a conversation keeps its own.
export const { language } = WORDS;

export const isEnglish = /^en\b/.test(WORDS.lang);
