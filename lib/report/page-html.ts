import { hash } from 'node:crypto';
import { join } from 'node:path';
import { build } from 'esbuild';
import { DATA_ELEMENT, type PageData } from './page-data';
import { PAGE_STYLE } from './page-style';

/** The page, with its script and data inside it. Its policy lets it load its side files, and nothing from a network. */
export async function pageHtml(data: PageData): Promise<string> {
  const script = await bundleScript();
  // Browsers differ on whether a file is its own origin.
  const sideFiles = "'self' file:";
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash('sha256', script, 'base64')}' ${sideFiles}`,
    "style-src 'unsafe-inline'",
    `img-src data: ${sideFiles}`,
    `media-src ${sideFiles}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>vidqa report</title>
<style>${PAGE_STYLE}</style>
<body>
<noscript>This report needs JavaScript. "vidqa report --format markdown" gives its tables as text.</noscript>
<script type="application/json" id="${DATA_ELEMENT}">${JSON.stringify(data).replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</html>
`;
}

async function bundleScript(): Promise<string> {
  const { outputFiles } = await build({
    // Without an extension, this is the TypeScript in a checkout and the JavaScript in an installed package.
    entryPoints: [join(__dirname, 'page', 'main')],
    bundle: true,
    minify: true,
    write: false,
    logLevel: 'silent',
  });
  return outputFiles.map(({ text }) => text).join('');
}
