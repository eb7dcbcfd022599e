const K1 = 1.5;
const B = 0.75;

export const saturated = (frequency: number): number => (frequency * (K1 + 1)) / (frequency + K1);

export interface Size {
  documents: number;
  /** The number of tokens in all their bodies. */
  length: number;
}

/** BM25F's terms, for a collection of one size. */
export class Bm25 {
  readonly documents: number;
  readonly #dilutionPerToken: number;
  readonly #titleWeight: number;
  readonly #bodyWeight: number;

  constructor({ documents, length }: Size, fieldWeights: Map<string, number>) {
    this.documents = documents;
    this.#dilutionPerToken = (B * documents) / (length || 1);
    this.#titleWeight = fieldWeights.get("title") ?? 1;
    this.#bodyWeight = fieldWeights.get("body") ?? 1;
  }

  idf(count: number): number {
    return Math.log(1 + (Math.max(0, this.documents - count) + 0.5) / (count + 0.5));
  }

  idfOfSpread([having, all]: [number, number]): number {
    return this.idf((having / (all || 1)) * this.documents);
  }

  /** What divides the frequencies in a body of so many tokens. */
  dilution(length: number): number {
    return 1 - B + this.#dilutionPerToken * length;
  }

  /** The factor for something that occurs so often in a document's title and body. */
  saturation(length: number, inTitle: number, inBody: number): number {
    return saturated(inTitle * this.#titleWeight + (inBody * this.#bodyWeight) / this.dilution(length));
  }
}
