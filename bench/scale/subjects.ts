// Each large fixture, and the jobs that are timed on it. Those that change it come last.
import type { Benchmark } from "../lib/benchmark.ts";
import { backupJobs } from "./backup.ts";
import * as galleryBrowser from "./gallery/browser.ts";
import * as galleryCommands from "./gallery/commands.ts";
import { withGallery } from "./gallery/fixture.ts";
import * as galleryRequests from "./gallery/requests.ts";
import * as historyBrowser from "./history/browser.ts";
import { withHistory } from "./history/fixture.ts";
import * as historyRequests from "./history/requests.ts";
import * as libraryBrowser from "./library/browser.ts";
import { withLibrary } from "./library/fixture.ts";
import * as libraryRequests from "./library/requests.ts";
import * as nodesBrowser from "./nodes/browser.ts";
import * as nodesCommands from "./nodes/commands.ts";
import { withNodes } from "./nodes/fixture.ts";
import * as nodesRequests from "./nodes/requests.ts";
import * as outputsCommands from "./outputs/commands.ts";
import { withOutputs } from "./outputs/fixture.ts";
import { atTwoSizes } from "./sizes.ts";
import * as threadBrowser from "./thread/browser.ts";
import { withThread } from "./thread/fixture.ts";
import * as threadRequests from "./thread/requests.ts";

export const benchmarks: Benchmark[] = [
  atTwoSizes("library", 1000, withLibrary, {
    ...libraryRequests.http,
    ...libraryBrowser.jobs,
    ...backupJobs,
    ...libraryRequests.mcp,
  }),
  atTwoSizes("history", 10_000, withHistory, {
    ...historyRequests.http,
    ...historyBrowser.jobs,
    ...backupJobs,
    ...historyRequests.mcp,
  }),
  atTwoSizes("thread", 50, withThread, {
    ...threadBrowser.reading,
    ...threadRequests.http,
    ...threadBrowser.writing,
    ...threadRequests.mcp,
  }),
  atTwoSizes("gallery", 100, withGallery, {
    ...galleryRequests.http,
    ...galleryBrowser.jobs,
    ...backupJobs,
    ...galleryCommands.jobs,
    ...galleryRequests.mcp,
  }),
  atTwoSizes("nodes", 200, withNodes, {
    ...nodesRequests.http,
    ...nodesBrowser.jobs,
    ...nodesCommands.jobs,
    ...nodesRequests.mcp,
  }),
  atTwoSizes("outputs", 100, withOutputs, outputsCommands.jobs),
];
