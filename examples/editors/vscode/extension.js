"use strict";

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

const SECTION = "isaAnalyzer";
let client;

async function start() {
  await deactivate();
  const [command, ...args] = vscode.workspace.getConfiguration(SECTION).get("command");
  const languages = ["isa-rules", "isa-pseudocode", "amdgpu-asm"];
  const documentSelector = [
    ...languages.flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
    { scheme: "file", pattern: "**/facts/**/*.{tsv,csv}" },
  ];
  const options = { documentSelector, synchronize: { configurationSection: SECTION } };
  client = new LanguageClient("isa-analyzer", { command, args }, options);
  await client.start().catch(() => {
    vscode.window.showErrorMessage(`isa-analyzer could not start ${command}. Set ${SECTION}.command.`);
  });
}

function activate(context) {
  const examples = ({ document }) => vscode.commands.executeCommand("isa-analyzer.runExamples", String(document.uri));
  context.subscriptions.push(
    vscode.commands.registerTextEditorCommand(`${SECTION}.examples`, examples),
    vscode.commands.registerCommand(`${SECTION}.restart`, start),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(`${SECTION}.command`) && start()),
  );
  return start();
}

async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

module.exports = { activate, deactivate };
