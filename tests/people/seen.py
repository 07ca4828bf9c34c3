"""What a library shows of its people, in a form that is easy to compare."""


def photos_of(library, person):
    """File names without their suffixes, in order and joined."""
    faces = library.faces_of([library.person(person).id])
    photos = library.photos_by_id([face.photo_id for face in faces])
    return " ".join(sorted(photos[face.photo_id].path.stem for face in faces))


def everyone(library):
    return [(each.id, each.name, photos_of(library, each.id)) for each in library.people()]


def faces_in(library, path):
    return library.faces_in(photo.id for photo in library.photos() if photo.path == path)


def face_in(library, path, place=0):
    return faces_in(library, path)[place]
