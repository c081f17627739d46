// What the bundler brings in as text.

declare module "*.txt" {
  const text: string;
  export default text;
}
