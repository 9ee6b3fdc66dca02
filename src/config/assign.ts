// Keeps each file in exactly one project: when Vitest looks for files, and again before each rerun.
import type { TestProject, TestSpecification } from "vitest/node";
import { forgetResult, narrowFiles, rewriteReruns } from "./internals.js";

/** How a project tells which files are its own. */
export interface Assignment {
  /** An edit can move a file between the projects that have the same group. */
  readonly group: object;
  /** Gives those of the files that the project is to run. */
  claim(files: readonly string[]): Promise<string[]>;
  /** Hears of all that the project's globs found. `paths` are the command's file filters. */
  onFound(files: readonly string[], paths: readonly string[]): void;
}

const assignments = new WeakMap<TestProject, Assignment>();

export const isAssigned = (project: TestProject): boolean => assignments.has(project);

/** Type tests have globs of their own. */
const groupOf = ({ project, pool }: TestSpecification): object | undefined =>
  pool === "typescript" ? undefined : assignments.get(project)?.group;

/** A project's share of a rerun. Vitest offers a file to every project whose globs match it. */
async function shareOf(
  project: TestProject,
  all: readonly TestSpecification[],
): Promise<TestSpecification[]> {
  const { group, claim } = assignments.get(project)!;
  const offered = new Map<string, TestSpecification>();
  for (const each of all)
    if (groupOf(each) === group && (each.project === project || !offered.has(each.moduleId)))
      offered.set(each.moduleId, each);
  const claimed = new Set(await claim([...offered.keys()]));
  for (const file of offered.keys()) if (!claimed.has(file)) forgetResult(project, file);
  return Array.from(claimed, (file) => {
    const specification = offered.get(file)!;
    return specification.project === project
      ? specification
      : project.createSpecification(file, specification.testLines);
  });
}

/** Makes a project run only the files that it claims. */
export function assignFiles(project: TestProject, assignment: Assignment): void {
  const { vitest } = project;
  if (!vitest.projects.some(isAssigned))
    rewriteReruns(vitest, async (all) => {
      const shares = await Promise.all(vitest.projects.filter(isAssigned).map((each) => shareOf(each, all)));
      return [...all.filter((each) => !groupOf(each)), ...shares.flat()];
    });
  assignments.set(project, assignment);
  narrowFiles(project, (files, paths) => {
    assignment.onFound(files, paths);
    return assignment.claim(files);
  });
}
