import type { DraftingMetrics, Quality, RateOrNone } from "../core/drafting/quality.ts";
import { renderTable } from "./table.ts";

const HEADINGS = ["kind", "cases", "precision", "recall", "false positives", "false negatives"];

const percent = (share: number): string => (share * 100).toFixed(share < 0.01 || share > 0.99 ? 1 : 0);

function renderRate(rate: RateOrNone): string {
  return rate ? `${rate.count}/${rate.of} (${percent(rate.low)}-${percent(rate.high)}%)` : "-";
}

function rowOf(quality: Quality): string[] {
  const { kind, cases, precision, recall, false_positive_rate, false_negative_rate } = quality;
  return [
    kind,
    String(cases),
    ...[precision, recall, false_positive_rate, false_negative_rate].map(renderRate),
  ];
}

export function renderDraftingMetrics({
  kinds,
  all,
  diagnoser_agreement: agreement,
}: DraftingMetrics): string {
  const corpus = kinds.filter(({ kind }) => kind === "corpus");
  const rows = [HEADINGS, ...[...kinds.filter((each) => !corpus.includes(each)), all, ...corpus].map(rowOf)];
  return [
    renderTable(rows),
    "",
    "In brackets: the 95% credible interval.",
    `Agreement with people's diagnoses: ${agreement ? renderRate(agreement) : "no incident has one"}.`,
  ].join("\n");
}
