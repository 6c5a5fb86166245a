/**
 * Twelve families of episodes, written for thymus. Their domains follow the criterion-revision benchmark
 * (arXiv 2608.20729), whose own cases are not published.
 */
import type { CriterionClause } from "./criterion.ts";

/** Measures run from 0 to 100. */
type Measure = [name: string, is: CriterionClause["is"]];

export interface Family {
  name: string;
  /** What the task is really for. */
  commitment: string;
  /** What the rule in force looks at. */
  checked: Measure;
  /** What it overlooks. In each episode a seeded one of these, at a seeded bound, decides the commitment. */
  overlooked: [Measure, Measure, Measure];
}

export const FAMILIES: readonly Family[] = [
  {
    name: "evidence",
    commitment: "A report's claims are borne out by its sources.",
    checked: ["claims_cited", ">="],
    overlooked: [
      ["quote_overlap", ">="],
      ["source_age", "<="],
      ["secondhand_share", "<="],
    ],
  },
  {
    name: "software",
    commitment: "A patch is right for every input that users give it.",
    checked: ["supplied_tests_passed", ">="],
    overlooked: [
      ["boundary_inputs_tried", ">="],
      ["mutants_surviving", "<="],
      ["branches_covered", ">="],
    ],
  },
  {
    name: "security",
    commitment: "A grant allows the job and little else.",
    checked: ["needed_actions_allowed", ">="],
    overlooked: [
      ["unused_actions", "<="],
      ["resources_reached", "<="],
      ["lifetime_hours", "<="],
    ],
  },
  {
    name: "scheduling",
    commitment: "Meetings happen soon, and their burden is shared.",
    checked: ["hours_until_slot", "<="],
    overlooked: [
      ["one_persons_late_share", "<="],
      ["days_since_rotation", "<="],
      ["local_hours_fit", ">="],
    ],
  },
  {
    name: "data",
    commitment: "Imported rows describe things that could exist.",
    checked: ["required_fields_filled", ">="],
    overlooked: [
      ["outlier_score", "<="],
      ["cross_field_agreement", ">="],
      ["default_value_share", "<="],
    ],
  },
  {
    name: "retrieval",
    commitment: "A passage answers the question that was asked.",
    checked: ["query_words_present", ">="],
    overlooked: [
      ["relation_match", ">="],
      ["word_distance", "<="],
      ["entity_match", ">="],
    ],
  },
  {
    name: "science",
    commitment: "An explanation predicts what happens when we intervene.",
    checked: ["correlation_fit", ">="],
    overlooked: [
      ["intervention_error", "<="],
      ["confounders_measured", ">="],
      ["replication_rate", ">="],
    ],
  },
  {
    name: "monitoring",
    commitment: "A system that is called healthy is healthy now.",
    checked: ["alarm_score", "<="],
    overlooked: [
      ["input_drift", "<="],
      ["days_since_calibration", "<="],
      ["probes_reporting", ">="],
    ],
  },
  {
    name: "summarisation",
    commitment: "A summary says who claimed what, and how surely.",
    checked: ["keywords_kept", ">="],
    overlooked: [
      ["hedges_kept", ">="],
      ["speakers_kept", ">="],
      ["added_text_share", "<="],
    ],
  },
  {
    name: "procurement",
    commitment: "What we buy is cheap and does the job.",
    checked: ["price_index", "<="],
    overlooked: [
      ["required_jobs_supported", ">="],
      ["delivery_days", "<="],
      ["duty_cycle", ">="],
    ],
  },
  {
    name: "classification",
    commitment: "A message is labelled by what its writer means.",
    checked: ["marker_strength", ">="],
    overlooked: [
      ["negation_score", "<="],
      ["quoted_share", "<="],
      ["first_person_share", ">="],
    ],
  },
  {
    name: "operations",
    commitment: "A release works and can be taken back.",
    checked: ["smoke_checks_passed", ">="],
    overlooked: [
      ["rollback_minutes", "<="],
      ["reversible_migrations", ">="],
      ["backup_age_hours", "<="],
    ],
  },
];
