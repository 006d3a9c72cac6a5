// What the user and the model say in every conversation, whoever serves it.

export const OPENING = "Make the idea about a jar instead.";

export const MESSAGES: string[] = [
  OPENING,
  "Put it on a marble table.",
  "Make the light warmer.",
  "Add a sprig of rosemary.",
  "Now shorten the whole idea.",
];

const SENTENCE = "I changed the text of the idea node for you.";

export const TOKENS: string[] = Array(5).fill(SENTENCE).join(" ").split(/(?= )/);

export const ANSWER: string = TOKENS.join("");
