/** Importing, sealing and updating skills, against real Git. */
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import path from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { errorsOf } from "../../app/core/base/diagnostics.ts";
import { withEdits } from "../../app/core/records/files.ts";
import { parseSnapshot } from "../../app/core/records/parse-snapshot.ts";
import { planEdit } from "../../app/core/rollout/edit.ts";
import { describeOrigin } from "../../app/core/skills/origin.ts";
import { gateLocally } from "../../app/flows/gate/gate-locally.ts";
import { sealSkill } from "../../app/flows/skills/author-skill.ts";
import { importSkill } from "../../app/flows/skills/import-skill.ts";
import { draftUpdate } from "../../app/flows/skills/update-skill.ts";
import { loadWorkingSnapshot } from "../../app/flows/snapshots/working-snapshot.ts";
import { filesToCopy, writeCopy } from "../../app/machine/skill-folders.ts";
import { NOW, refusals } from "../support/gate.ts";
import { serveGit } from "../support/git-host.ts";
import { MINIMAL, textsOf } from "../support/records.ts";
import { useSandbox } from "../support/use-sandbox.ts";

const FOLDER = ".thymus/skills/notes";
const STEPS = "Read the notes.\n\nList what changed.\n\nBe brief.\n";
const skillText = (body = STEPS, name = "notes") =>
  `---\nname: ${name}\ndescription: Release notes.\n---\n${body}`;
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

function useProject(files = {}) {
  const box = useSandbox().initRepo(textsOf({ ...MINIMAL, ...files }));
  const base = box.git("rev-parse", "HEAD");
  const working = () => loadWorkingSnapshot(box.repo);
  return Object.assign(box, {
    working,
    has: (name: string) => existsSync(path.join(box.repo, name)),
    seal: () => sealSkill(working(), "notes"),
    import: (place: string, { folder, ref, ...request } = {}) =>
      importSkill(working(), { place, folder, ref }, { now: NOW, ...request }),
    /** Commits everything, and returns what the gate refuses of it. */
    async gate() {
      box.commit("Propose");
      return refusals((await gateLocally(box.repo, { base, env: box.env, now: NOW })).result);
    },
  });
}

function useUpstream(files = {}) {
  const box = useSandbox().initRepo({ "skills/notes/SKILL.md": skillText(), ...files });
  return Object.assign(box, { url: `file://${box.repo}`, first: box.git("rev-parse", "HEAD") });
}

describe("from Git", () => {
  it("takes a folder at a tag or a commit, and records the commit", async () => {
    const upstream = useUpstream({ "skills/other/SKILL.md": skillText("", "other") });
    upstream.git("tag", "-a", "-m", "One", "v1");
    upstream.commit("More", { "skills/notes/SKILL.md": skillText("Later.\n") });
    const box = useProject();
    for (const [name, ref] of Object.entries({ notes: "v1", short: upstream.first.slice(0, 8) })) {
      const { skill } = await box.import(upstream.url, { folder: "./skills/notes/", ref, name });
      expect(skill.record.origin).toMatchObject({
        source: upstream.url,
        folder: "skills/notes",
        ref,
        commit: upstream.first,
      });
      expect(box.read(`.thymus/skills/${name}/SKILL.md`)).toBe(skillText(STEPS, name));
    }
    expect(await box.gate()).toEqual([]);

    const refusal = (options) =>
      box.import(upstream.url, options).catch(({ message, hint }) => `${message} ${hint}`);
    expect(await refusal({})).toMatch(
      /has 2 skills\. Choose one with --folder: skills\/notes or skills\/other/,
    );
    expect(await refusal({ folder: "other" })).toMatch(/Did you mean --folder skills\/other/);
    expect(await refusal({ ref: "--upload-pack=x" })).toMatch(/has no "--upload-pack=x"/);
  });

  it("reads a folder's web address, and records no password", async () => {
    const upstream = useUpstream();
    upstream.git("branch", "release/1");
    upstream.git("clone", "--quiet", "--bare", ".", "../acme/skills");
    const host = await serveGit(upstream);
    onTestFinished(host.close);
    const source = host.url.replace("remote.git", "acme/skills");
    const { skill } = await useProject().import(
      `${source.replace("//", "//me:word@")}/tree/release/1/skills/notes`,
    );
    expect(skill.record.origin).toMatchObject({ source, ref: "release/1", folder: "skills/notes" });
  });

  it("says to upgrade first where an older thymus could not read the commit", async () => {
    const config = { ...MINIMAL[".thymus/config.yaml"], min_version: "0.1.0" };
    const [box, upstream] = [useProject({ ".thymus/config.yaml": config }), useUpstream()];
    await expect(box.import(upstream.url)).rejects.toThrow(/still admits thymus 0\.1\.0/);
    const { skill } = await box.import(`${upstream.repo}/skills/notes`);
    expect(Object.keys(skill.record.origin)).toEqual(["incident_ids", "successful_task_ids", "source"]);
  });

  it("records a clone's remote and commit, and that its folder has changed since", async () => {
    const upstream = useUpstream();
    upstream.git("clone", "--quiet", upstream.url, "../clone");
    upstream.write({ "../clone/skills/notes/more.md": "More." });
    const { skill } = await useProject().import(path.join(upstream.root, "clone/skills/notes"));
    expect(describeOrigin(skill)).toBe(
      `comes from ${upstream.url}, folder skills/notes, at main (${upstream.first.slice(0, 12)}), and has been changed here since`,
    );
  });

  it("keeps a file that its source tracks, though this project would ignore it", async () => {
    const box = useProject({ ".gitignore": "lib/\n" });
    await box.import(useUpstream({ "skills/notes/lib/util.py": "x = 1\n" }).url);
    expect(await box.gate()).toEqual([]);
    expect(box.git("ls-files", `${FOLDER}/lib`)).toBe(`${FOLDER}/lib/util.py`);
  });
});

describe("from a folder", () => {
  it("adopts a tracked skill in place, with its links and copies", async () => {
    const files = { "SKILL.md": skillText(STEPS, "Notes"), "references/a.md": "A" };
    const at = (folder) =>
      Object.entries(files).map(([name, text]) => [`${folder}/skills/notes/${name}`, text]);
    const box = useProject(Object.fromEntries([...at(".agents"), ...at(".cursor")]));
    mkdirSync(path.join(box.repo, ".claude/skills"), { recursive: true });
    symlinkSync("../../.agents/skills/notes", path.join(box.repo, ".claude/skills/notes"));
    const imported = await box.import(path.join(box.repo, ".claude/skills/notes"));
    expect([imported.moved.length, codesOf(imported)]).toEqual([3, ["renamed"]]);
    expect([".claude", ".agents", ".cursor"].filter(box.has)).toEqual([]);
    expect([box.read(`${FOLDER}/SKILL.md`), box.read(`${FOLDER}/references/a.md`)]).toEqual([
      skillText(),
      "A",
    ]);
    expect(await box.gate()).toEqual([]);
  });

  it("finishes a move that was cut short, and never takes a delivered copy for an original", async () => {
    const original = ".claude/skills/notes";
    const box = useProject({ [`${original}/SKILL.md`]: skillText() });
    const adopt = () => box.import(path.join(box.repo, original));
    const { skill } = await adopt();
    box.git("restore", original);
    expect([(await adopt()).moved, box.has(original)]).toEqual([[original], false]);
    writeCopy(path.join(box.repo, original), filesToCopy(skill));
    await expect(adopt()).rejects.toThrow(/already a skill named/);
    expect(box.has(`${original}/SKILL.md`)).toBe(true);
  });

  it("deletes nothing that it did not import, and names what is in the way", async () => {
    const box = useProject({
      ".claude/skills/notes/SKILL.md": skillText(),
      ".claude/skills/notes/.gitignore": "private.md\n",
      ".claude/skills/notes/private.md": "Mine.",
      ".claude/skills/notes/skill.yaml": "kind: other\n",
      ".agents/skills/notes/SKILL.md": skillText("Another.\n"),
    });
    const imported = await box.import(path.join(box.repo, ".claude/skills/notes"));
    expect(codesOf(imported)).toEqual(["left-out", "left-out", "in-the-way", "in-the-way"]);
    const kept = [
      ".claude/skills/notes/private.md",
      ".claude/skills/notes/skill.yaml",
      ".agents/skills/notes",
    ];
    expect([...kept, `${FOLDER}/private.md`].filter(box.has)).toEqual(kept);
  });

  it("names the files that Git would leave out and that agents would not get", async () => {
    const box = useProject({ ".gitignore": "lib/\n" });
    const given = { "SKILL.md": skillText(), "scripts/lib/util.py": "x = 1\n", "tests/template.spec.ts": "" };
    for (const [name, text] of Object.entries(given)) box.write({ [`../given/${name}`]: text });
    const { diagnostics } = await box.import(path.join(box.root, "given"));
    expect(diagnostics.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^tests\/template\.spec\.ts will not reach agents/),
      expect.stringMatching(/^Git ignores scripts\/lib\/util\.py \(\.gitignore:1\)/),
    ]);
    expect(await box.gate()).toEqual([]);
    box.git("add", "--force", `${FOLDER}/scripts/lib`);
    expect(await box.seal()).toMatchObject({ changed: true });
    expect(await box.gate()).toEqual([]);
  });

  it("seals what Git would commit: no litter, no unrecorded mode and no filtered file", async () => {
    const box = useProject({ ".gitignore": "__pycache__/\n", "given/SKILL.md": skillText() });
    await box.import(path.join(box.repo, "given"));
    box.git("config", "core.fileMode", "false");
    box.write({ [`${FOLDER}/run`]: "#!/bin/sh\n", [`${FOLDER}/__pycache__/a.pyc`]: "x" });
    chmodSync(path.join(box.repo, FOLDER, "run"), 0o755);
    expect(codesOf(await box.seal())).toEqual(["left-out", "left-out"]);
    expect(await box.gate()).toEqual([]);
    box.write({ ".gitattributes": "run filter=lfs\n" });
    expect(errorsOf((await box.seal()).diagnostics)).toMatchObject([{ code: "filtered-by-git" }]);
  });
});

describe("an update", () => {
  /** An enforced skill, with `body` as it was changed here. */
  async function useImported(body = STEPS) {
    const [box, upstream] = [useProject(), useUpstream({ "skills/notes/old.md": "Old." })];
    await box.import(upstream.url);
    const record = box.read(`${FOLDER}/skill.yaml`).replace("stage: disabled", "stage: enforced");
    box.write({ [`${FOLDER}/SKILL.md`]: skillText(body), [`${FOLDER}/skill.yaml`]: record });
    await box.seal();
    const { snapshot } = box.working();
    const update = async (files, request = {}) => {
      const commit = upstream.commit("Change", files);
      const { draft } = await draftUpdate(snapshot, snapshot.controls.get("skills/notes"), request);
      const plan = draft && planEdit(snapshot, { ref: "skills/notes", draft, cohort: {}, now: NOW });
      const next =
        plan && parseSnapshot(withEdits(snapshot.files, plan.edits)).controls.get("skills/notes.next");
      return { commit, next, text: next && Buffer.from(next.files.get("SKILL.md").read()).toString() };
    };
    return update;
  }

  it("is a next version with the new commit, and the permissions that its new text needs", async () => {
    const update = await useImported();
    expect((await update({ "README.md": "Elsewhere." })).next).toBeUndefined();
    const change = { "skills/notes/SKILL.md": skillText("See `git log -1`.\n"), "skills/notes/old.md": null };
    const { commit, next } = await update(change);
    expect([...next.files.keys()].sort()).toEqual(["SKILL.md", "skill.yaml", "tests/basic.yaml"]);
    expect(next.record).toMatchObject({
      version: "1.1.0",
      content_hash: next.hash,
      origin: { commit },
      permissions: { tools: expect.arrayContaining(["shell"]), network: false },
      rollout: { stage: "canary" },
    });
    expect(describeOrigin(next)).toMatch(/is unchanged since$/);
    expect((await update({}, { agent: "codex" })).next.record.rollout).toEqual({ stage: "disabled" });
  });

  it("keeps what was changed here, and stops where both changed one line", async () => {
    const ours = STEPS.replace("brief", "kind");
    const update = await useImported(ours);
    const { text, next } = await update({
      "skills/notes/SKILL.md": skillText(STEPS.replace("Read", "Skim")),
    });
    expect(text).toBe(skillText(ours.replace("Read", "Skim")));
    expect(describeOrigin(next)).toMatch(/has been changed here since$/);
    const thrown = await update({
      "skills/notes/SKILL.md": skillText(STEPS.replace("brief", "exact")),
    }).catch((e) => e);
    const [folder] = thrown.hint.split(" ");
    onTestFinished(() => rmSync(path.dirname(folder), { recursive: true }));
    expect(thrown.message).toMatch(/same lines of SKILL\.md/);
    expect(readFileSync(path.join(folder, "SKILL.md"), "utf8")).toContain("Be exact.");
  });
});
