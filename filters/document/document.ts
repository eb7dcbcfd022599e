import { FilterThread, type Row } from "../../engine/contracts/filter-thread.ts";

export default class DocumentText extends FilterThread {
  run(): Row[] {
    throw new Error("this class is not built yet");
  }
}
