// @ts-check
// Lets a grid in order of date begin at any month, and grow upwards from there.

import { el, request, tellFrame } from "./dom.js";
import { Scrubber } from "./scrubber.js";

/**
 * @typedef {{ month?: string }} Tile
 * @typedef {{ tiles: Tile[], more?: string | null, months?: string, place?: number }} Page
 * @typedef {{ start(page: Page): void, prepend(tiles: Tile[]): void }} Grid
 */

const TOP_PX = 72; // just below the header
const AHEAD_PX = 1200;

/** @param {Error} error */
const report = ({ message }) => {
  tellFrame({ kind: "trouble", message });
};

/**
 * Each view keeps its month in the history under its own name, because after a quick Back the
 * results of the view that was left may still arrive.
 * @param {Page} page
 */
const keyOf = ({ place }) => `month of ${place}`;

export class Jumping {
  /** Stands for the months above those that are drawn. @type {HTMLElement} */
  gap = el("div.gap");
  scrubber = new Scrubber((month) => this.#jump(month));
  #root;
  #grid;
  /** @type {Page} the feed's first page */
  #first = { tiles: [] };
  #address = "";
  /** @type {string | undefined} the month that the grid begins with, after a jump */
  #from;
  /** @type {{ month: string, top: number } | undefined} */
  #wanted;
  #busy = false;
  #scrolled = 0;

  /**
   * @param {HTMLElement} root
   * @param {Grid} grid
   */
  constructor(root, grid) {
    this.#root = root;
    this.#grid = grid;
  }

  get hasJumped() {
    return this.#from !== undefined;
  }

  /**
   * Take a new feed. Newer results for the `same` view stay where they were scrolled to, and
   * Back or a reload returns to the month that was being looked at.
   * @param {Page} first
   * @param {boolean} same
   */
  take(first, same) {
    const section = same && this.hasJumped ? this.#inView() : undefined;
    const month = same ? section?.dataset.month : history.state?.[keyOf(first)];
    this.#first = first;
    this.#address = location.href;
    this.#root.classList.toggle("ps-dated", Boolean(first.months));
    if (!section || !first.months) this.#begin(undefined);
    if (!same || !first.months) this.scrubber.show([]);
    this.#wanted = undefined;
    if (!first.months) return;
    request(first.months).then((months) => {
      if (this.#first !== first) return;
      this.scrubber.show(months);
      if (!this.#isShowing(first)) return;
      if (month) this.#jump(month, section?.getBoundingClientRect().top);
      else this.#follow();
    }, console.warn); // a newer feed has taken its place
  }

  /** Call it whenever the page has scrolled. */
  watch() {
    if (!this.#first.months || !this.#root.isConnected) return;
    const { scrollTop } = this.#scroller;
    const isUpwards = scrollTop < this.#scrolled;
    this.#scrolled = scrollTop;
    this.#follow();
    if (!this.#from || this.#busy || !isUpwards) return;
    if (scrollTop === 0 && !this.#root.querySelector(".ps-selected")) this.#backToTop();
    else if (this.gap.getBoundingClientRect().bottom > -AHEAD_PX) this.#work();
  }

  /**
   * An answer may arrive after another feed has taken over, or after the page was left.
   * @param {Page} first
   */
  #isShowing(first) {
    return first === this.#first && this.#root.isConnected;
  }

  get #scroller() {
    return /** @type {HTMLElement} */ (this.#root.closest('[data-testid="stMain"]'));
  }

  /** The month's section that is at the top of the window. */
  #inView() {
    const sections = /** @type {HTMLElement[]} */ ([
      ...this.#root.querySelectorAll("[data-month]"),
    ]);
    const isInView = (/** @type {Element} */ each) => each.getBoundingClientRect().bottom > TOP_PX;
    return sections.find(isInView) ?? sections.at(-1);
  }

  #follow() {
    const section = this.#inView();
    const month = section?.dataset.month;
    if (!section || !month || this.#wanted) return;
    const { top, height } = section.getBoundingClientRect();
    const drawn = section.lastElementChild?.childElementCount ?? 0;
    this.scrubber.follow(month, (drawn * Math.max(0, TOP_PX - top)) / height);
    const kept = this.scrubber.above(month) && this.#scroller.scrollTop ? month : undefined;
    const key = keyOf(this.#first);
    if (this.#address === location.href && history.state?.[key] !== kept) {
      history.replaceState({ ...history.state, [key]: kept }, "");
    }
  }

  /** @param {string | undefined} month */
  #begin(month) {
    this.#from = month;
    if (month) this.#root.prepend(this.gap);
    else this.gap.remove();
  }

  #backToTop() {
    this.#wanted = undefined;
    this.#begin(undefined);
    this.#grid.start(this.#first);
    this.#scroller.scrollTo(0, 0);
    this.#follow();
  }

  /**
   * @param {string} month
   * @param {number} top where in the window the month is to begin
   */
  #jump(month, top = TOP_PX) {
    if (!this.scrubber.above(month) && top === TOP_PX) return this.#backToTop();
    this.#wanted = { month, top };
    if (!this.#busy) this.#work();
  }

  /** One request at a time: of the months that a drag passes meanwhile, only the last is fetched. */
  async #work() {
    this.#busy = true;
    const wanted = this.#wanted;
    await (wanted ? this.#enter(wanted) : this.#growUpwards()).catch(report);
    this.#busy = false;
    if (this.#wanted === wanted) this.#wanted = undefined;
    if (this.#wanted) this.#work();
    else if (this.#root.isConnected) {
      this.#follow();
      if (this.#from && this.gap.getBoundingClientRect().bottom > 2 * TOP_PX && !wanted) {
        this.#scrolled = Number.POSITIVE_INFINITY; // the gap still shows, so go on filling it
        setTimeout(() => this.watch(), 100);
      }
    }
  }

  /** @param {{ month: string, top: number }} wanted */
  async #enter({ month, top }) {
    const first = this.#first;
    const page = await request(`${first.months}/${month}`);
    if (!this.#isShowing(first) || !this.#wanted) return;
    this.#begin(this.scrubber.above(month) && month);
    this.#root.style.minHeight = `calc(${this.gap.offsetHeight + TOP_PX - top}px + 100vh)`;
    this.#grid.start(page);
    this.#keep(this.gap.nextElementSibling, top);
  }

  async #growUpwards() {
    const [first, from] = [this.#first, this.#from];
    const month = from && this.scrubber.above(from);
    if (!month) return;
    const { tiles } = await request(`${first.months}/${month}?only`);
    if (!this.#isShowing(first) || from !== this.#from) return;
    const anchor = this.#root.querySelector("section");
    const top = anchor?.getBoundingClientRect().top ?? 0;
    this.#grid.prepend(tiles);
    this.#begin(this.scrubber.above(month) && month);
    this.#keep(anchor, top);
  }

  /**
   * Scroll so that an element begins at this height of the window.
   * @param {Element | null} element
   * @param {number} top
   */
  #keep(element, top) {
    this.#scroller.scrollBy(0, (element?.getBoundingClientRect().top ?? top) - top);
    this.#scrolled = this.#scroller.scrollTop;
  }
}
