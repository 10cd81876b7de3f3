// What the service sends. openapi.json explains each field.

/** The eastward and the northward coordinate in the survey's units, or a spot on a map in pixels. */
type Pair = [number, number];
type Level = { building: string | null; floor: string | null };
type Spot = Level & {
  place: string | null;
  x: number | null;
  y: number | null;
  lat: number | null;
  lon: number | null;
};

type Device = Spot & {
  device: string;
  state: "located" | "away" | "waiting" | "forgotten";
  confidence: number | null;
  radius: number | null;
  age: number;
  /** When its last scan came, by this browser's clock. */
  seenAt: number;
};
type DeviceList = { count: number; devices: Device[] };

type Plan = Level & { image: string; edges: number[]; kept: boolean };
type Site = {
  model: number;
  title: string;
  learns: boolean;
  coordinates: boolean;
  degrees: boolean;
  levels: Level[];
  places: { name: string; map: number[]; position: Pair }[];
  points: number[][];
  positions: Pair[];
  plans: Plan[];
};

type Finding = Level & {
  access_point: string;
  condition: string;
  place: string | null;
  point: number | null;
  since?: number;
};
type Health = { healthy: number; unobserved: number; findings: Finding[]; unconfirmed: Finding[] };

type Figures = {
  scans: number;
  mean_error: number | null;
  floor_hit_rate: number | null;
  place_hit_rate: number | null;
};
type SurveyedPoint = { at: Spot; scans: number };
type Recording = {
  device: string;
  at: Spot;
  state: "recording" | "done" | "expired" | "stopped";
  wanted: number;
  recorded: number;
  repeats: number;
  problem: string | null;
};
type Survey = {
  scans: number;
  points: SurveyedPoint[];
  model: number;
  training: boolean;
  measuring: boolean;
  problem: string | null;
  accuracy: (Figures & { method: string; next: (Figures & { at: Spot })[] }) | null;
  last_edit: string | null;
  recordings: Recording[];
};
