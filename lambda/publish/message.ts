export interface Message {
  subject: string;
  body: string;
}

export type Publish = (message: Message) => Promise<void>;
