import path from "node:path";

const EXTENSIONS = {
  image: "png apng jpg jpeg gif webp avif bmp ico svg",
  pdf: "pdf",
  page: "html htm xhtml",
  text: "txt md csv tsv json xml ics vtt css",
  office: "doc docx wps odt rtf ppt pptx odp",
  sheet: "xls xlsx ods",
  audio: "mp3 mp2 m4a aac wav flac ogg oga opus wma amr ape aif aiff ac3 wv ra",
  video: "mp4 m4v webm mov mkv avi flv f4v wmv asf mpg mpeg ts mts m2ts 3gp 3g2 ogv rm rmvb vob",
};

export type FileKind = keyof typeof EXTENSIONS | "other";
export const FILE_KINDS = [...Object.keys(EXTENSIONS), "other"] as FileKind[];

export function extensionOf(file: string): string {
  return path.extname(file).slice(1).toLowerCase();
}

export function kindOf(file: string): FileKind {
  const found = Object.entries(EXTENSIONS).find(([, list]) => list.split(" ").includes(extensionOf(file)));
  return (found?.[0] ?? "other") as FileKind;
}
