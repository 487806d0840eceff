export type ProviderEnv = Record<string, string>;
export type ProviderHeaders = Record<string, string | null>;
/** The process's environment, or a stand-in for it. */
export type Variables = Readonly<Record<string, string | undefined>>;

export interface ApiKeyCredential {
  type: "api_key";
  /** A literal, `$VARIABLE` or `!command`. */
  key?: string;
  /** Variables that win over the process's own, for this provider. */
  env?: ProviderEnv;
}

export interface OAuthCredentials {
  access: string;
  refresh: string;
  /** Unix milliseconds. */
  expires: number;
  [field: string]: unknown;
}

export interface OAuthCredential extends OAuthCredentials {
  type: "oauth";
}

export type Credential = ApiKeyCredential | OAuthCredential;
export type AuthType = Credential["type"];

export interface CredentialInfo {
  providerId: string;
  type: AuthType;
}

export interface AuthOperationOptions {
  signal?: AbortSignal;
}

/** Returns the credential to store, or `undefined` to keep the present one. */
export type CredentialChange = (current: Credential | undefined) => Promise<Credential | undefined>;

/** One credential per provider. Changes to one provider's credential never overlap. */
export interface CredentialStore {
  read(providerId: string, options?: AuthOperationOptions): Promise<Credential | undefined>;
  list(options?: AuthOperationOptions): Promise<readonly CredentialInfo[]>;
  modify(providerId: string, change: CredentialChange, options?: AuthOperationOptions): Promise<Credential | undefined>;
  delete(providerId: string, options?: AuthOperationOptions): Promise<void>;
}

/** What a credential adds to a request. */
export interface ModelAuth {
  apiKey?: string;
  headers?: ProviderHeaders;
  baseUrl?: string;
}

export interface AuthResult {
  auth: ModelAuth;
  env?: ProviderEnv;
  /** Where the credential came from, for display. */
  source?: string;
}

export interface AuthCheck {
  type: AuthType;
  source?: string;
}

export interface AuthStatus {
  configured: boolean;
  source?: "stored" | "runtime" | "environment" | "fallback" | "models_json_key" | "models_json_command";
  label?: string;
}

/** A question during sign-in. Its `signal` withdraws it, as when the browser answers before the user pastes. */
export type AuthPrompt = { message: string; signal?: AbortSignal } & (
  | { type: "text"; placeholder?: string }
  | { type: "secret"; placeholder?: string }
  | { type: "manual_code"; placeholder?: string }
  | { type: "select"; options: readonly { id: string; label: string; description?: string }[]; default?: string }
);

export interface OAuthDeviceCodeInfo {
  userCode: string;
  verificationUri: string;
  openBrowserOnConfirm?: boolean;
  copyCodeOnConfirm?: boolean;
  intervalSeconds?: number;
  expiresInSeconds?: number;
}

export type AuthEvent =
  | { type: "info"; message: string; links?: readonly { url: string; label?: string }[] }
  | { type: "progress"; message: string }
  | { type: "auth_url"; url: string; instructions?: string }
  | ({ type: "device_code" } & OAuthDeviceCodeInfo);

export interface AuthRedirectRequest {
  signal: AbortSignal;
  state?: string;
  /** The addresses that the provider is willing to send the browser to. */
  accepts: { type: "any" } | { type: "loopback"; path?: string } | { type: "exact"; uri: string };
}

export interface AuthRedirect {
  uri: string;
  /** The whole address at which the browser arrived. */
  wait(): Promise<string>;
}

/** The front end's side of a sign-in. `prompt` rejects when the user cancels. */
export interface AuthInteraction {
  signal?: AbortSignal;
  prompt(prompt: AuthPrompt): Promise<string>;
  notify(event: AuthEvent): void;
  /** Lets a host receive the browser on a server of its own. */
  catchRedirect?(request: AuthRedirectRequest): Promise<AuthRedirect | undefined>;
}

export type ProviderAuthInteraction = AuthInteraction & { signal: AbortSignal };

export interface LoginOptions {
  getDeviceId?: () => string;
  agentName?: string;
}

export interface AuthContext {
  env(name: string): Promise<string | undefined>;
  fileExists(path: string): Promise<boolean>;
}

export interface ApiKeyRequest {
  ctx: AuthContext;
  credential?: ApiKeyCredential;
  signal: AbortSignal;
}

export interface ApiKeyAuth {
  name: string;
  login?(interaction: ProviderAuthInteraction): Promise<ApiKeyCredential>;
  /** Like `resolve`, but runs no command. */
  check?(request: ApiKeyRequest): Promise<AuthCheck | undefined>;
  resolve(request: ApiKeyRequest): Promise<AuthResult | undefined>;
}

export interface OAuthAuth {
  name: string;
  isSubscription?: boolean;
  loginLabel?: string;
  signedInLabel?: string;
  login(interaction: ProviderAuthInteraction, options?: LoginOptions): Promise<OAuthCredential>;
  refresh(credential: OAuthCredential, signal: AbortSignal): Promise<OAuthCredential>;
  toAuth(credential: OAuthCredential): Promise<ModelAuth>;
}

export interface ProviderAuth {
  apiKey?: ApiKeyAuth;
  oauth?: OAuthAuth;
}

export interface OAuthAuthInfo {
  url: string;
  instructions?: string;
}

export interface OAuthPrompt {
  message: string;
  placeholder?: string;
  allowEmpty?: boolean;
}

export interface OAuthSelectPrompt {
  message: string;
  options: { id: string; label: string }[];
}

/** `AuthInteraction` in the form that `registerProvider(name, { oauth })` receives. */
export interface OAuthLoginCallbacks {
  signal?: AbortSignal;
  onAuth(info: OAuthAuthInfo): void;
  onDeviceCode(info: OAuthDeviceCodeInfo): void;
  onPrompt(prompt: OAuthPrompt): Promise<string>;
  onSelect(prompt: OAuthSelectPrompt): Promise<string | undefined>;
  onProgress?(message: string): void;
  onManualCodeInput?(): Promise<string>;
}
