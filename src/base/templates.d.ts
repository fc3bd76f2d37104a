/** The build turns each file in templates/ into a function. */
declare module '*.hbs' {
  export default function render(values: object): string;
}
