// Appended to a report by browser.c. Logs an error for text that overlaps or is cut off.
"use strict";

const SLACK_PX = 1.5; // a line's box is a little taller than its letters

function overlap(a, b) {
  return Math.min(a.right, b.right) - Math.max(a.left, b.left) > SLACK_PX &&
         Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > SLACK_PX;
}

function within(box, frame) {
  return box.left > frame.left - SLACK_PX && box.right < frame.right + SLACK_PX &&
         box.top > frame.top - SLACK_PX && box.bottom < frame.bottom + SLACK_PX;
}

function checkChart(chart) {
  const title = chart.querySelector("title").textContent;
  const texts = [...chart.querySelectorAll("text")].map(
    (text) => ({ words: text.textContent, box: text.getBoundingClientRect() }));
  texts.forEach(({ words, box }, index) => {
    if (!within(box, chart.getBoundingClientRect()))
      console.error(`${title}: "${words}" is cut off`);
    for (const other of texts.slice(0, index).filter((other) => overlap(box, other.box)))
      console.error(`${title}: "${words}" overlaps "${other.words}"`);
  });
}

document.querySelectorAll("details").forEach((fold) => { fold.open = true; });
document.querySelectorAll("svg").forEach(checkChart);
if (document.documentElement.scrollWidth > document.documentElement.clientWidth)
  console.error("the page is wider than the window");
document.body.dataset.chartsChecked = document.querySelectorAll("svg").length;
