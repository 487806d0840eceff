// The places that the default policy knows by name. Relative ones are under the home folder.

/** A tool's name as a grant, and what it stands for. */
export const TOOL_GRANTS: Record<string, { programs: string[]; paths: string[]; variables: RegExp | undefined }> = {
  gh: { programs: ["gh"], paths: [".config/gh", "$GH_CONFIG_DIR"], variables: /^(GH|GITHUB)_TOKEN$/ },
  aws: {
    programs: ["aws"],
    paths: [".aws", "$AWS_SHARED_CREDENTIALS_FILE"],
    variables: /^AWS_(?!BEARER_TOKEN_BEDROCK)/,
  },
  gcloud: {
    programs: ["gcloud", "gsutil"],
    paths: [".config/gcloud", "$CLOUDSDK_CONFIG", "$GOOGLE_APPLICATION_CREDENTIALS"],
    variables: /^GOOGLE_APPLICATION_CREDENTIALS$/,
  },
  kube: { programs: ["kubectl", "helm"], paths: [".kube", "$KUBECONFIG"], variables: undefined },
  docker: {
    programs: ["docker"],
    paths: [".docker", "$DOCKER_CONFIG", "$DOCKER_HOST", "/var/run/docker.sock", ".colima", ".orbstack", ".rd"],
    variables: undefined,
  },
};

const words = (text: string): string[] => text.trim().split(/\s+/);

export const CREDENTIAL_STORES = [
  ...Object.values(TOOL_GRANTS).flatMap(({ paths }) => paths),
  ...words(`
    .ssh .gnupg .netrc .git-credentials .config/git/credentials .pgpass .my.cnf .pypirc .password-store .vault-token
    .azure .oci .boto .s3cfg .fly .lima .config/doctl .config/rclone .config/hub .config/glab-cli .config/op .1password
    .config/containers/auth.json .config/sops .terraform.d/credentials.tfrc.json .cargo/credentials
    .cargo/credentials.toml .gem/credentials .cache/huggingface/token .cache/huggingface/stored_tokens
    .local/share/keyrings .local/share/kwalletd .pki .Xauthority
    .claude.json .claude/.credentials.json .claude/projects .codex/auth.json .codex/sessions .gemini/oauth_creds.json
    .config/github-copilot .local/share/opencode .config/mcp
    .mozilla .thunderbird .config/mozilla .config/google-chrome .config/chromium .config/BraveSoftware
    .config/microsoft-edge .config/vivaldi .config/opera .cache/mozilla .cache/google-chrome .cache/chromium .var/app
    .bash_history .zsh_history .local/share/fish/fish_history .local/share/Trash .Trash
  `),
];

/** What ssh needs beside the agent. None of it is secret. */
export const PUBLIC_SSH_FILE = /^(config|config\.d|known_hosts|allowed_signers)$|\.pub$/;

/** Each with the file by which a project shows that it needs the cache, since a missing folder cannot be mounted. */
export const PACKAGE_CACHES: Record<string, string> = {
  ".cache": ".",
  $XDG_CACHE_HOME: ".",
  ".npm": ".",
  ".yarn/berry": "yarn.lock",
  ".local/share/pnpm/store": "pnpm-lock.yaml",
  ".bun/install/cache": "bun.lock",
  ".cargo/registry": "Cargo.toml",
  ".cargo/git": "Cargo.toml",
  "go/pkg": "go.mod",
  ".m2/repository": "pom.xml",
  ".gradle/caches": "gradlew",
  ".gradle/wrapper": "gradlew",
  ".gradle/daemon": "gradlew",
  ".gradle/native": "gradlew",
  ".nuget/packages": "global.json",
  ...(process.platform === "darwin" && { "Library/Caches": ".", "Library/pnpm/store": "pnpm-lock.yaml" }),
};

/** Programs run these as soon as they exist, which a command could bring about where the home folder is the workspace. */
export const START_UP_FILES = words(`
  .gitconfig .config/git .ssh .profile .bashrc .bash_profile .bash_login .zshenv .zprofile .zshrc .pi
`);

/** In the agent folder. */
export const AGENT_SECRETS = /^(auth|oauth|models|mcp)\b|^sessions$|\.log$/;
export const AGENT_CODE = words("auth.json models.json mcp.json extensions npm git bin tools");
export const AGENT_SEALED = ["settings.json", "trust.json"];

/** /run is hidden for its sockets. These parts of it are needed to resolve names and to find programs. */
export const SYSTEM_PARTS = words(`
  /etc/resolv.conf /run/systemd/resolve /run/nscd /run/current-system /run/opengl-driver /run/media
`);
